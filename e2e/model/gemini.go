package model

import "encoding/json"

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             string
		InlineData       *struct{ MimeType string }
		FunctionResponse *struct{ Response object }
	}
}

func decodeGemini(body []byte, r *Request) error {
	var wire struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	err := json.Unmarshal(body, &wire)
	wire.SystemInstruction.Role = "system"
	for _, message := range append([]geminiContent{wire.SystemInstruction}, wire.Contents...) {
		for _, p := range message.Parts {
			r.add(message.Role, p.Text)
			if p.InlineData != nil {
				r.Images = append(r.Images, p.InlineData.MimeType)
			}
			if p.FunctionResponse != nil {
				output, ok := p.FunctionResponse.Response["output"].(string)
				if !ok {
					output = marshal(p.FunctionResponse.Response)
				}
				r.Results = append(r.Results, output)
			}
		}
	}
	for _, tool := range wire.Tools {
		for _, function := range tool.FunctionDeclarations {
			r.Tools = append(r.Tools, function.Name)
		}
	}
	return err
}

func encodeGemini(a answer) []object {
	parts := []object{}
	if a.text != "" {
		parts = append(parts, object{"text": a.text})
	}
	if a.call.name != "" {
		parts = append(parts, object{"functionCall": object{"name": a.call.name, "args": a.call.arguments()}})
	}
	return []object{{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CacheReadTokens, "cachedContentTokenCount": CacheReadTokens,
			"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + CacheReadTokens + OutputTokens,
		},
	}}
}
