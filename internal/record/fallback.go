package record

import "strings"

// Handover records that one engine could not go on, and that another took over its run.
type Handover struct {
	Engine string `json:"engine"`
	Model  string `json:"model,omitempty"`
	// Status is QuotaExhausted, AuthRequired, or Error for a default engine that could not start. Error has the agent's own words.
	Status Status `json:"status"`
	Error  string `json:"error"`
	Usage  Usage  `json:"usage"`
	// To is the fallback, as ENGINE or ENGINE:MODEL.
	To string `json:"to"`
}

// String says who gave way to whom, and why.
func (h Handover) String() string {
	if h.Status == Error {
		return h.Engine + " could not start, so " + h.To + " took over"
	}
	return h.Engine + " ended as " + string(h.Status) + ", so " + h.To + " took over"
}

// SplitEngine reads ENGINE or ENGINE:MODEL. A model's name may have colons of its own.
func SplitEngine(spec string) (engine, model string) {
	engine, model, _ = strings.Cut(spec, ":")
	return strings.ToLower(strings.TrimSpace(engine)), strings.TrimSpace(model)
}

// OwnUsage is what the run's last engine used, without the tokens of those that handed over to it.
func (r Result) OwnUsage() Usage {
	own := r.Usage
	for _, h := range r.Handovers {
		own.InputTokens -= h.Usage.InputTokens
		own.OutputTokens -= h.Usage.OutputTokens
		own.CacheReadTokens -= h.Usage.CacheReadTokens
		own.ThinkingTokens -= h.Usage.ThinkingTokens
	}
	return own
}
