# The shared library, and what is installed and packaged.
