package fault

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const resetWords = `(?:again|retry|resets?)`

var (
	delay = pattern(resetWords + ` (?:in|after) ~?((?:[\d.]+ ?[a-z]+[ ,]*)+)`)
	span  = pattern(`([\d.]+) ?(ms|[dhms])`)
	// The groups are month, day, year, hour, minute, half of the day and zone.
	clock = pattern(resetWords + `(?: at| on)? (?:([a-z]{3})[a-z]* (\d+)[a-z]*,? (?:(\d{4}),? )?(?:at )?)?` +
		`(\d+)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?`)
)

// resetTime reads "try again in 2h 5m", "try again at 7:53 AM" or "resets Jan 5, 3pm (Europe/Paris)".
// It returns the zero time when the message names none.
func resetTime(message string, now time.Time) time.Time {
	if m := delay().FindStringSubmatch(message); m != nil {
		return after(m[1], now)
	}
	m := clock().FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	if zone, err := time.LoadLocation(m[7]); err == nil && m[7] != "" {
		now = now.In(zone)
	}
	written := fmt.Sprintf("%s %s %s %s:%s%s", cmp.Or(m[1], now.Format("Jan")), cmp.Or(m[2], now.Format("2")),
		cmp.Or(m[3], now.Format("2006")), m[4], cmp.Or(m[5], "00"), strings.ToLower(m[6]))
	at, err := time.ParseInLocation("Jan 2 2006 3:04pm", written, now.Location())
	switch {
	case err != nil:
		return time.Time{}
	case m[3] != "" || !at.Before(now.Truncate(time.Minute)):
		return at
	case m[1] == "":
		return at.AddDate(0, 0, 1)
	default:
		return at.AddDate(1, 0, 0)
	}
}

func after(written string, now time.Time) time.Time {
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond}
	var total time.Duration
	for _, part := range span().FindAllStringSubmatch(strings.ToLower(written), -1) {
		n, _ := strconv.ParseFloat(part[1], 64)
		total += time.Duration(n * float64(units[part[2]]))
	}
	if total <= 0 {
		return time.Time{}
	}
	return now.Add(total)
}
