/* Finding the very file that a process has mapped. */
#pragma once

#include "sampler/observer.h"

/* Opens it for reading. Gives -1 if it is gone, or if what is in its place may be newer. */
int ha_open_mapped_file(const struct ha_observed_mapping *mapping);
