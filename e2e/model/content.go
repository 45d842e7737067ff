package model

import (
	"encoding/json"
	"strings"
)

// content is a message's body in OpenAI's and Anthropic's protocols: a string, or a list of parts.
type content []part

type part struct {
	Type, Text string
	// Content is that of a tool result.
	Content content
	Source  struct {
		MediaType string `json:"media_type"`
	}
	// ImageURL is a data URL, bare or in an object.
	ImageURL json.RawMessage `json:"image_url"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]part)(c))
	}
	*c = content{{}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

// addContent files each part of a message.
func (r *Request) addContent(role string, c content) {
	for _, p := range c {
		if p.Type == "tool_result" {
			r.addResult(p.Content)
		}
		r.addImage(p)
		r.add(role, p.Text)
	}
}

func (r *Request) addResult(c content) {
	var texts []string
	for _, p := range c {
		r.addImage(p)
		texts = append(texts, p.Text)
	}
	r.Results = append(r.Results, strings.Join(texts, "\n"))
}

func (r *Request) addImage(p part) {
	if _, url, ok := strings.Cut(string(p.ImageURL), "data:"); ok {
		p.Source.MediaType, _, _ = strings.Cut(url, ";")
	}
	if p.Source.MediaType != "" {
		r.Images = append(r.Images, p.Source.MediaType)
	}
}
