package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/locum/locum/internal/front/tools"
)

// questionKey names locum's one question among a call's requests for input.
const questionKey = "approval"

// unansweredError ends a call that has a question for the user. The call is made again with the answer.
type unansweredError struct {
	question tools.Question
}

func (*unansweredError) Error() string { return "the user has yet to answer" }

// result asks the host to put the question. For a host on an older protocol, the SDK sends the request and repeats the call.
func (e *unansweredError) result() *sdk.CallToolResult {
	answer := map[string]any{
		"type":    "string",
		"title":   "Apply this patch to your files?",
		"enum":    []string{"No", "Yes"},
		"default": "No",
	}
	// The form wants an explicit yes, since a host that runs without approvals may accept one that has no fields.
	schema := map[string]any{"type": "object", "required": []string{"apply"}, "properties": map[string]any{"apply": answer}}
	form := &sdk.ElicitParams{Mode: "form", Message: e.question.Text, RequestedSchema: schema}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionKey: form}, RequestState: e.question.Subject}
}

// asker returns a call's way to ask the user, or nil if the host shows no forms.
func asker(req *sdk.CallToolRequest) func(tools.Question) (bool, error) {
	if !showsForms(req.ClientCapabilities()) {
		return nil
	}
	return func(question tools.Question) (bool, error) {
		answer, answered := req.Params.InputResponses[questionKey].(*sdk.ElicitResult)
		// An answer about one run says nothing about another, which "last" may have come to mean.
		if !answered || req.Params.RequestState != question.Subject {
			return false, &unansweredError{question: question}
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
