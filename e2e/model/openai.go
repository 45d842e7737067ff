package model

import "encoding/json"

func decodeChat(body []byte, r *Request) error {
	var wire struct {
		Model    string
		Messages []struct {
			Role    string
			Content content
		}
		Tools []struct{ Function struct{ Name string } }
	}
	err := json.Unmarshal(body, &wire)
	r.Model = wire.Model
	for _, message := range wire.Messages {
		if message.Role == "tool" {
			r.addResult(message.Content)
		} else {
			r.addContent(message.Role, message.Content)
		}
	}
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	return err
}

func encodeChat(a answer) []object {
	chunk := func(choice object) object {
		choice["index"] = 0
		return object{"id": "chat_" + a.id, "object": "chat.completion.chunk", "model": a.model, "choices": []object{choice}}
	}
	delta, finish := object{"role": "assistant", "content": a.text}, "stop"
	if a.call.name != "" {
		function := object{"name": a.call.name, "arguments": marshal(a.call.arguments())}
		delta["tool_calls"] = []object{{"index": 0, "id": "call_" + a.id, "type": "function", "function": function}}
		finish = "tool_calls"
	}
	closing := chunk(object{"delta": object{}, "finish_reason": finish})
	closing["usage"] = openAIUsage("prompt", "completion")
	return []object{chunk(object{"delta": delta}), closing}
}

func openAIUsage(input, output string) object {
	return object{
		input + "_tokens":         InputTokens + CacheReadTokens,
		input + "_tokens_details": object{"cached_tokens": CacheReadTokens},
		output + "_tokens":        OutputTokens,
		"total_tokens":            InputTokens + CacheReadTokens + OutputTokens,
	}
}

// responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Name  string
	Tools []responsesTool
}

func decodeResponses(body []byte, r *Request) error {
	var wire struct {
		Model, Instructions string
		Input               []struct {
			Type, Role      string
			Content, Output content
			Tools           []responsesTool
		}
		Tools []responsesTool
	}
	err := json.Unmarshal(body, &wire)
	r.Model = wire.Model
	r.add("system", wire.Instructions)
	r.addTools("", wire.Tools)
	for _, item := range wire.Input {
		r.addTools("", item.Tools)
		r.addContent(item.Role, item.Content)
		if item.Type == "function_call_output" || item.Type == "custom_tool_call_output" {
			r.addResult(item.Output)
		}
	}
	return err
}

func (r *Request) addTools(prefix string, tools []responsesTool) {
	for _, tool := range tools {
		switch {
		case tool.Name == "functions": // The default namespace.
			r.addTools("", tool.Tools)
		case tool.Tools != nil:
			r.addTools(tool.Name+"__", tool.Tools)
		case tool.Name != "":
			r.Tools = append(r.Tools, prefix+tool.Name)
		}
	}
}

func encodeResponses(a answer) []object {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + a.id}}}
	index := 0
	// Codex needs only the finished item. OpenCode also needs its start, and its text in pieces.
	done := func(item object, pieces ...object) {
		item["status"] = "completed"
		events = append(events, object{"type": "response.output_item.added", "output_index": index, "item": item})
		events = append(events, pieces...)
		events = append(events, object{"type": "response.output_item.done", "output_index": index, "item": item})
		index++
	}
	if a.text != "" {
		id := "msg_" + a.id
		done(object{"type": "message", "id": id, "role": "assistant", "content": []object{{"type": "output_text", "text": a.text}}},
			object{"type": "response.output_text.delta", "item_id": id, "delta": a.text})
	}
	switch {
	case a.call.input != "":
		done(object{"type": "custom_tool_call", "call_id": "call_" + a.id, "name": a.call.name, "input": a.call.input})
	case a.call.name != "":
		item := object{
			"type": "function_call", "id": "fc_" + a.id, "call_id": "call_" + a.id,
			"name": a.call.name, "arguments": marshal(a.call.arguments()),
		}
		if a.call.namespace != "" {
			item["namespace"] = a.call.namespace
		}
		done(item)
	}
	return append(events, object{"type": "response.completed", "response": object{"id": "resp_" + a.id, "usage": openAIUsage("input", "output")}})
}
