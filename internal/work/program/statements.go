package program

func (Open) statement()       {}
func (Bind) statement()       {}
func (Enable) statement()     {}
func (Close) statement()      {}
func (Audit) statement()      {}
func (Reset) statement()      {}
func (Insert) statement()     {}
func (Remove) statement()     {}
func (GetName) statement()    {}
func (GetOption) statement()  {}
func (SetOption) statement()  {}
func (GetFlags) statement()   {}
func (SetFlags) statement()   {}
func (Alloc) statement()      {}
func (Register) statement()   {}
func (Deregister) statement() {}
func (Remap) statement()      {}
func (Store) statement()      {}
func (Verify) statement()     {}
func (Post) statement()       {}
func (Offer) statement()      {}
func (Cancel) statement()     {}
func (Attend) statement()     {}
func (Poll) statement()       {}
func (Block) statement()      {}
func (Signal) statement()     {}
func (Settle) statement()     {}
func (Await) statement()      {}
func (Expect) statement()     {}
func (Assume) statement()     {}
func (Valid) statement()      {}
func (SetName) statement()    {}
func (Census) statement()     {}
func (Leave) statement()      {}
func (Routine) statement()    {}
func (Note) statement()       {}

var statements = []Statement{
	Open{}, Bind{}, Enable{}, Close{}, Audit{}, Reset{}, Insert{}, Remove{}, GetName{},
	GetOption{}, SetOption{}, GetFlags{}, SetFlags{},
	Alloc{}, Register{}, Deregister{}, Remap{}, Store{}, Verify{},
	Post{}, Offer{}, Cancel{}, Attend{}, Poll{}, Block{}, Signal{},
	Settle{}, Await{}, Expect{}, Assume{}, Note{},
	Valid{}, SetName{}, Census{}, Leave{}, Routine{}, Strict{}, Setenv{},
}
