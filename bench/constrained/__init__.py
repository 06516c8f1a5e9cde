"""Problems with constraints, and Ipopt as their peer."""
