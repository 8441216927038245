// Package providers runs the suites on providers that no package carries, from
// the libfabric in the folder FABT_FULL_LIBFABRIC.
package providers
