package program

import "slices"

// Datatype is an atomic's, by libfabric's name.
type Datatype string

// Operation is an atomic's, by libfabric's name.
type Operation string

// Datatypes and Operations are in the order of libfabric's numbers.
var (
	Datatypes = []Datatype{
		"FI_INT8", "FI_UINT8", "FI_INT16", "FI_UINT16", "FI_INT32", "FI_UINT32", "FI_INT64", "FI_UINT64",
		"FI_FLOAT", "FI_DOUBLE", "FI_FLOAT_COMPLEX", "FI_DOUBLE_COMPLEX",
		"FI_LONG_DOUBLE", "FI_LONG_DOUBLE_COMPLEX", "FI_INT128", "FI_UINT128",
	}
	Operations = []Operation{
		"FI_MIN", "FI_MAX", "FI_SUM", "FI_PROD", "FI_LOR", "FI_LAND", "FI_BOR", "FI_BAND", "FI_LXOR", "FI_BXOR", "FI_ATOMIC_READ", "FI_ATOMIC_WRITE",
		"FI_CSWAP", "FI_CSWAP_NE", "FI_CSWAP_LE", "FI_CSWAP_LT", "FI_CSWAP_GE", "FI_CSWAP_GT", "FI_MSWAP",
	}
	datatypeSizes = []int{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16, 16, 32, 16, 16}
)

// Number is libfabric's, or -1.
func (d Datatype) Number() int { return slices.Index(Datatypes, d) }

// Size is an element's, in bytes.
func (d Datatype) Size() int { return datatypeSizes[d.Number()] }

// Number is libfabric's, or -1.
func (o Operation) Number() int { return slices.Index(Operations, o) }

// Valid tries the query that says whether an endpoint has such an atomic. It sets size to the most elements.
type Valid struct {
	EP        EP
	Call      Call
	Datatype  Datatype
	Operation Operation
}

// Operands counts an atomic's local segments: its operand, then its result, then its comparand. It is 0 for other kinds.
func (k Kind) Operands() int { return max(int(k-KindAtomic)+1, 0) }
