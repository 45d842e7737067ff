package provider

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/locum/locum/internal/util/seeded"
)

func TestDecodingOnlyWhatIsNewGivesTheSame(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var d decoder
		var messages []map[string]string
		for range 8 {
			messages = messages[:max(len(messages)-rapid.SampledFrom([]int{0, 0, 0, 1, 9}).Draw(t, "rewound"), 0)]
			for _, said := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "[{}]", `"}]}`}), 0, 3).Draw(t, "said") {
				messages = append(messages, map[string]string{"role": "user", "content": said})
			}
			list, _ := json.Marshal(messages)
			level := rapid.SampledFrom([]string{"low", "medium"}).Draw(t, "level")
			body := []byte(`{"model":"m","context":{"messages":` + string(list) + `},"options":{"reasoning":"` + level + `"}}`)
			got, err := d.decode(body)
			want, _ := new(decoder).decode(body)
			if err != nil || len(got.messages) != len(messages) || got.Options != want.Options || !reflect.DeepEqual(got.messages, want.messages) {
				t.Fatalf("%s gives %+v, %v; want %+v", body, got, err, want)
			}
		}
	})
}
