# frozen_string_literal: true

# Reports RSpec's results to locum. Every Ruby process of a check loads this file, which waits for RSpec to be defined.
module LocumRSpec
  FOLDER = ENV.fetch('LOCUM_RESULTS', nil)
  ESCAPES = { '\\' => '\\\\', "\t" => '\t', "\n" => '\n' }.freeze
  MAX_FIELD = 20_000

  # Tests stub files, clocks and environments, so the real methods are kept from the start.
  CLOCK = Process.method(:clock_gettime)
  PID = Process.method(:pid)

  # Run writes the events of one run of RSpec.
  class Run
    def initialize
      ENV.delete('LOCUM_RESULTS')
      @pid = PID.call
      @root = Dir.pwd
      @names = {}.compare_by_identity
      @left = 0
      @file = File.open("#{FOLDER}/#{CLOCK.call(Process::CLOCK_REALTIME, :millisecond)}-#{@pid}-rspec.events", 'ab')
      @file.sync = true
      write('start', 'rspec')
    end

    # Names are given in the order of definition, before any example runs, so that neither order nor outcome alters one.
    def expect_examples(count)
      @left = count
      seen = Hash.new(0)
      RSpec.world.all_examples.each do |example|
        key = [absolute(example.metadata[:rerun_file_path]), describe(example)]
        seen[key] += 1
        name = seen[key] == 1 ? key.last : "#{key.last} ##{seen[key]}"
        @names[example] = [key.first, name, example.metadata[:absolute_file_path]]
      end
    end

    def example(example, outcome, place = nil, message = nil)
      @left -= 1
      suite, name, file = @names[example] || [nil, example.full_description, nil]
      write('test', outcome, suite, name, file, place, message)
    end

    def failure(example)
      error = example.exception
      error = error.all_exceptions.first if error.respond_to?(:all_exceptions)
      frame = place(error.backtrace, example.metadata[:absolute_file_path])
      example(example, 'fail', frame || absolute(example.location), message(error))
    end

    def error_outside_examples(error, context)
      loading = context.include?('loading') && !error.is_a?(SystemExit)
      frames = error.is_a?(SyntaxError) ? error.message.lines : error.backtrace
      write('fault', loading ? 'did_not_build' : 'stopped_early', nil, place(frames), "#{context}\n#{message(error)}")
    end

    def finish
      write('fault', 'stopped_early', nil, nil, "RSpec did not run #{@left} of its examples") if @left.positive?
      write('end')
    end

    private

    # RSpec names an example with no description after its last matcher, or its position. Its source is steadier.
    def describe(example)
      description = example.metadata[:full_description].to_s.strip
      return description unless example.metadata[:description].to_s.empty?

      @sources ||= Hash.new { |sources, file| sources[file] = File.file?(file) ? File.binread(file).lines : [] }
      source = @sources[example.metadata[:absolute_file_path]][example.metadata[:line_number] - 1]
      "#{description.b} #{source.to_s.strip}"
    end

    def message(error)
      error.class.name.to_s.start_with?('RSpec::') ? error.message : "#{error.class}: #{error.message}"
    end

    def place(frames, preferred = nil)
      places = Array(frames).map { |frame| frame.b[/\A.+?:\d+/] }.compact.map { |frame| absolute(frame).b }
      own = places.select { |frame| frame.start_with?("#{@root}/".b) && !frame.include?('/gems/') }
      own.find { |frame| frame.start_with?("#{preferred}:".b) } || own.first
    end

    def absolute(path)
      path.start_with?('/') ? path : "#{@root}/".b + path.delete_prefix('./').b
    end

    def write(*fields)
      return unless PID.call == @pid

      line = fields.map { |field| field.to_s.b[0, MAX_FIELD].gsub(/[\\\t\n]/, ESCAPES) }.join("\t")
      @file.write("#{line}\n")
    end
  end

  class << self
    # run is the run under way, and reporter is its reporter. Tests may make others, which are not reported.
    attr_accessor :run, :reporter

    def run_of(reporter)
      run if reporter.equal?(self.reporter ||= reporter)
    end

    def finish
      run.finish
      self.run = nil
      self.reporter = nil
    end
  end

  # Runner starts a run before any of the project's files is loaded. Wrapping its run method would show in backtraces.
  module Runner
    def initialize(*)
      super
      RSpec::Core::Reporter.prepend(Reporter)
      LocumRSpec.run ||= Run.new
    end
  end

  # Reporter passes on what RSpec tells its formatters. Adding a formatter would take the default one off the console.
  module Reporter
    def start(count, *)
      LocumRSpec.run_of(self)&.expect_examples(count)
      super
    end

    def example_passed(example)
      LocumRSpec.run_of(self)&.example(example, RSpec.configuration.dry_run? ? 'skip' : 'pass')
      super
    end

    def example_failed(example)
      LocumRSpec.run_of(self)&.failure(example)
      super
    end

    def example_pending(example)
      LocumRSpec.run_of(self)&.example(example, 'skip', nil, example.execution_result.pending_message)
      super
    end

    def notify_non_example_exception(error, context)
      LocumRSpec.run_of(self)&.error_outside_examples(error, context)
      super
    end

    def finish
      LocumRSpec.finish if LocumRSpec.run_of(self)
      super
    end

    def fail_fast_limit_met?
      LocumRSpec.run_of(self) ? false : super
    end
  end

  if FOLDER
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |trace|
      next unless name_of.bind(trace.self).call == 'RSpec::Core::Runner'

      trace.self.prepend(Runner)
      trace.disable
    end.enable
  end
end
