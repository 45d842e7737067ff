package seccomp

import (
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// entryPoint describes how 32-bit programs call the kernel, so that the same rules and decisions hold for them.
type entryPoint struct {
	architecture uint32
	// column is the index of its numbers in numbers32.
	column int
}

// socketCalls are found by the first argument of socketCall. Those that are left out neither make a socket nor aim one.
var socketCalls = map[uint64]struct {
	native    uint32
	arguments int
}{
	1:  {unix.SYS_SOCKET, 3},
	2:  {unix.SYS_BIND, 3},
	3:  {unix.SYS_CONNECT, 3},
	4:  {unix.SYS_LISTEN, 2},
	11: {unix.SYS_SENDTO, 6},
	16: {unix.SYS_SENDMSG, 3},
	20: {unix.SYS_SENDMMSG, 4},
}

// renumber returns the native rules as they read at this entry point.
func (e *entryPoint) renumber(native []Rule) ([]Rule, error) {
	var rules []Rule
	for _, rule := range native {
		numbers, known := numbers32[rule.Call]
		if !known {
			return nil, fmt.Errorf("system call %d has no known number in 32-bit programs", rule.Call)
		}
		for _, number := range numbers[e.column] {
			rules = append(rules, Rule{Call: number, When: rule.When, Action: rule.Action})
		}
	}
	for kind, call := range socketCalls {
		if slices.ContainsFunc(native, func(rule Rule) bool { return rule.Call == call.native }) {
			rules = append(rules, Rule{Call: socketCall, When: []Condition{{Arg: 0, Value: uint32(kind)}}, Action: Ask})
		}
	}
	return rules, nil
}

// answer decides a 32-bit call as the native one that it stands for.
func (e *entryPoint) answer(c Call, rules []Rule, decide func(Call) Answer) Answer {
	c, err := e.translate(c)
	if err != nil {
		return Return(err)
	}
	// The filter could not apply the rules to arguments in memory.
	switch action := actionFor(c, rules); action {
	case Ask:
		return decide(c)
	case Allow:
		return Proceed()
	default:
		return Answer{errno: unix.Errno(action & unix.SECCOMP_RET_DATA)}
	}
}

func (e *entryPoint) translate(c Call) (Call, error) {
	c.Is32Bit = true
	for i, arg := range c.Args {
		c.Args[i] = uint64(uint32(arg))
	}
	if c.Number == socketCall {
		return unpackSocketCall(c)
	}
	for native, numbers := range numbers32 {
		if slices.Contains(numbers[e.column], c.Number) {
			c.Number = native
			return c, nil
		}
	}
	return c, unix.ENOSYS
}

func unpackSocketCall(c Call) (Call, error) {
	const argumentSize = 4
	call := socketCalls[c.Args[0]]
	packed, err := c.Read(c.Args[1], argumentSize*call.arguments)
	if err != nil {
		return c, err
	}
	c.Number = call.native
	c.Args = [6]uint64{}
	for i := range call.arguments {
		c.Args[i] = uint64(binary.NativeEndian.Uint32(packed[argumentSize*i:]))
	}
	return c, nil
}

// actionFor returns what a filter with these rules does with a call.
func actionFor(c Call, rules []Rule) Action {
	fails := func(condition Condition) bool { return uint32(c.Args[condition.Arg]) != condition.Value }
	for _, rule := range rules {
		if rule.Call == c.Number && !slices.ContainsFunc(rule.When, fails) {
			return rule.Action
		}
	}
	return Allow
}
