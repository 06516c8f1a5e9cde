# One .deb with the command, the library and its headers.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Talweg authors")
set(CPACK_PACKAGE_DESCRIPTION "A command and a C++ library that supply the derivatives, the step \
size and\nthe starting values, and say whether they reached a minimum.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
# The headers need Eigen; dpkg-shlibdeps finds what the binaries need.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
