package record

// Need is something that tests want, and that locum keeps from them.
type Need struct {
	// Kind is one of the four reasons below.
	Kind ReasonKind `json:"kind"`
	// Name is the variable, the HOST:PORT or the path.
	Name string `json:"name"`
}

// The reasons that name what the tests ran without. Each keeps a patch from being verified, unless checks.without has the name.
const (
	VariableWithheld ReasonKind = "variable_withheld"
	HostWithheld     ReasonKind = "host_withheld"
	// NetworkWithheld names servers on other machines whose clients use no proxy, so that allowing the host is not enough.
	NetworkWithheld ReasonKind = "network_withheld"
	PathWithheld    ReasonKind = "path_withheld"
)

// CheckLacked names checks that fail as a whole, with the patch and without it, while they lack a Need.
const CheckLacked ReasonKind = "check_lacked"
