# The page's CSS and script, embedded in the library.
