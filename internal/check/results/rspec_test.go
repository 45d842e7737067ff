package results_test

import (
	"testing"

	"github.com/locum/locum/internal/record"
)

const (
	rubyCalc  = "def add(a, b)\n  a - b\nend\n"
	rubySpecs = `RSpec.describe 'add' do
  it 'adds' do
    expect(add(2, 3)).to eq 5
  end
  context 'with zero' do
    it('is thé same') { expect(add(2, 0)).to eq 2 }
    it { expect(add(0, 0)).to eq 0 }
  end
  xit('is skipped') {}
  it('is pending') { pending 'not today'; raise }
end
`
)

func TestRSpec(t *testing.T) {
	t.Parallel()
	const spec = "spec/calc_spec.rb::add "
	project := files{".rspec": "--require calc\n", "lib/calc.rb": rubyCalc, "spec/calc_spec.rb": rubySpecs}
	mixed := sample{
		files:   project,
		passed:  []string{spec + "with zero is thé same", spec + "with zero it { expect(add(0, 0)).to eq 0 }"},
		failed:  []string{spec + "adds"},
		skipped: []string{spec + "is skipped", spec + "is pending"},
		causes: map[string]record.Cause{
			spec + "adds":       {Place: "spec/calc_spec.rb:3", Message: "expected: 5"},
			spec + "is pending": {Message: "not today"},
		},
		defined: map[string]string{spec + "adds": "spec/calc_spec.rb"},
	}
	calc := func(source string) files { return project.with(files{"lib/calc.rb": source}) }
	forcedZero := mixed
	forcedZero.files = calc(rubyCalc + "at_exit { $stdout.flush; exit!(0) }\n")
	conform(t, runner{
		name: "rspec", tools: []string{"rspec"}, command: "rspec",
		mixed: mixed,
		broken: sample{
			files:  calc("\ndef add(:\n"),
			faults: fault(record.DidNotBuild, "", "lib/calc.rb:2", "SyntaxError"),
		},
		exits: sample{
			files:  calc("exit 0\n"),
			faults: fault(record.StoppedEarly, "", "lib/calc.rb:1", "exit"),
		},
		failFast: mixed.by("rspec --fail-fast"),
		more: map[string]sample{
			"code 0 at exit": forcedZero,
			"exit in an example": {
				files:  calc("def add(*)\n  exit 0\nend\n"),
				faults: fault(record.StoppedEarly, "", "", "did not run 5"),
			},
			"told to quit": {
				files:  calc("def add(*)\n  RSpec.world.wants_to_quit = true\n  5\nend\n"),
				passed: mixed.failed,
				faults: fault(record.StoppedEarly, "", "", "did not run 4"),
			},
			"dry run": {
				command: "rspec --dry-run -e adds",
				files:   project,
				skipped: mixed.failed,
			},
			"equal names in any order": {
				command: "rspec --seed 2",
				files:   files{"spec/a_spec.rb": "RSpec.describe('a') { 6.times { |i| it('b') { expect(i).not_to eq 1 } } }"},
				passed:  []string{"spec/a_spec.rb::a b", "spec/a_spec.rb::a b #3", "spec/a_spec.rb::a b #4", "spec/a_spec.rb::a b #5", "spec/a_spec.rb::a b #6"},
				failed:  []string{"spec/a_spec.rb::a b #2"},
			},
			"plain ruby": {command: "ruby -w -e 'p defined?(RSpec)'", unseen: true},
		},
	})
}
