package fabric

// #include "crash.h"
import "C"

// OutOfDescriptors gives the remedy if the process can hardly open another file, else "".
func OutOfDescriptors() string { return C.GoString(C.fabt_out_of_descriptors()) }

// OutOfResources is OutOfDescriptors for memory and file size too. Providers report an
// allocation that failed with all sorts of codes, or just offer nothing.
func OutOfResources() string { return C.GoString(C.fabt_out_of_resources()) }
