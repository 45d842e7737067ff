package record

// Phase says in one word how far a live run has come. Each covers one stage or several.
type Phase string

// The phases, in the order in which a run meets them.
const (
	StartingPhase  Phase = "starting"
	WaitingPhase   Phase = "waiting"
	WorkingPhase   Phase = "working"
	RepairingPhase Phase = "repairing"
	CheckingPhase  Phase = "checking"
	ReviewingPhase Phase = "reviewing"
	LandingPhase   Phase = "landing"
)

// Phase returns the phase that the event begins, or "" if it begins none.
func (e Event) Phase() Phase {
	switch {
	case e.InReview:
		return ReviewingPhase
	case e.Kind == CheckEvent && e.Pass != BasePass:
		return CheckingPhase
	}
	switch e.Stage {
	case Copy, ChooseModel:
		return StartingPhase
	case AwaitRun, AwaitWorkspace, AwaitTurn, AwaitPlace:
		return WaitingPhase
	case Turn:
		return WorkingPhase
	case Repair:
		return RepairingPhase
	case Clean, AwaitChecks, AwaitBase, Recheck:
		return CheckingPhase
	case MakeBranch, Push, ApplyPatch:
		return LandingPhase
	default:
		return ""
	}
}
