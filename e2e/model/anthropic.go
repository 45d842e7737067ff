package model

import "encoding/json"

func decodeMessages(body []byte, r *Request) error {
	var wire struct {
		Model    string
		System   content
		Messages []struct {
			Role    string
			Content content
		}
		Tools []struct{ Name string }
	}
	err := json.Unmarshal(body, &wire)
	r.Model = wire.Model
	r.addContent("system", wire.System)
	for _, message := range wire.Messages {
		r.addContent(message.Role, message.Content)
	}
	for _, tool := range wire.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	return err
}

func encodeMessages(a answer) []object {
	events := []object{{"type": "message_start", "message": object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model, "content": []object{},
		"usage": object{"input_tokens": InputTokens, "cache_read_input_tokens": CacheReadTokens, "output_tokens": 0},
	}}}
	index, stop := 0, "end_turn"
	block := func(start, delta object) {
		events = append(events,
			object{"type": "content_block_start", "index": index, "content_block": start},
			object{"type": "content_block_delta", "index": index, "delta": delta},
			object{"type": "content_block_stop", "index": index})
		index++
	}
	if a.text != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text})
	}
	if a.call.name != "" {
		block(object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.call.name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": marshal(a.call.arguments())})
		stop = "tool_use"
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}},
		object{"type": "message_stop"})
}
