package mcp

import (
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// questionKey names locum's one question among a call's requests for input.
const questionKey = "approval"

// answerSchema wants an explicit yes, since a host that runs without approvals may accept a form that has no fields.
const answerSchema = `{"type": "object", "required": ["apply"], "properties": {
	"apply": {"type": "string", "title": "Apply it?", "enum": ["No", "Yes"], "default": "No"}}}`

// unansweredError ends a call that has a question for the user. The call is made again with the answer.
type unansweredError struct {
	subject  string
	question string
}

func (*unansweredError) Error() string { return "the user has yet to answer" }

// result asks the host to put the question. For a host on an older protocol, the SDK sends the request and repeats the call.
func (e *unansweredError) result() *sdk.CallToolResult {
	form := &sdk.ElicitParams{Mode: "form", Message: e.question, RequestedSchema: json.RawMessage(answerSchema)}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionKey: form}, RequestState: e.subject}
}

// asker returns a call's way to ask the user, or nil if the host shows no forms.
func asker(req *sdk.CallToolRequest) func(subject, question string) (bool, error) {
	if !showsForms(req.ClientCapabilities()) {
		return nil
	}
	return func(subject, question string) (bool, error) {
		answer, answered := req.Params.InputResponses[questionKey].(*sdk.ElicitResult)
		// An answer about one run says nothing about another, which "last" may have come to mean.
		if !answered || req.Params.RequestState != subject {
			return false, &unansweredError{subject: subject, question: question}
		}
		return answer.Action == "accept" && answer.Content["apply"] == "Yes", nil
	}
}

func showsForms(host *sdk.ClientCapabilities) bool {
	if host == nil || host.Elicitation == nil {
		return false
	}
	// A host that names no kind of elicitation has forms.
	return host.Elicitation.Form != nil || host.Elicitation.URL == nil
}
