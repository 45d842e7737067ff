// Package agytools defines the agy_ tools that Pi's model can call.
package agytools

import (
	"context"
	"maps"

	"github.com/locum/locum/internal/front/pi/delegation"
	"github.com/locum/locum/internal/front/pi/wire"
	"github.com/locum/locum/internal/front/tools"
)

type set struct{ *delegation.Agy }

// All returns the tools.
func All(a *delegation.Agy) []wire.Tool {
	s := set{a}
	return []wire.Tool{s.executeTool(), s.tasksTool(), s.historyTool(), s.agentsTool(), s.usageTool()}
}

type object = map[string]any

// inDir is part of every tool's arguments.
type inDir struct{ Dir string }

func (d inDir) typed() string { return d.Dir }

// schema adds dir to a tool's properties.
func schema(properties object, required ...string) object {
	all := object{"dir": property("string", "Folder to work in; default: Pi's")}
	maps.Copy(all, properties)
	return object{"type": "object", "properties": all, "required": append([]string{}, required...)}
}

func property(kind, description string) object {
	return object{"type": kind, "description": description}
}

func oneOf(description string, values ...string) object {
	return object{"type": "string", "description": description, "enum": values}
}

// decoded is the Run of a tool whose arguments are an Args. do gets their folder, resolved.
func decoded[Args interface{ typed() string }](do func(context.Context, wire.Call, Args, string) (wire.Result, error)) func(context.Context, wire.Call) (wire.Result, error) {
	return func(ctx context.Context, call wire.Call) (wire.Result, error) {
		var args Args
		if err := tools.Decode(call.Args, &args); err != nil {
			return wire.Result{}, err
		}
		dir, err := delegation.Folder(call.Pi, args.typed())
		if err != nil {
			return wire.Result{}, err
		}
		return do(ctx, call, args, dir)
	}
}
