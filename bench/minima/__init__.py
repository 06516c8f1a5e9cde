"""Problems with known minima, and what it takes to run every solver on them."""
