package runner

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
)

const (
	// longWait is the wait from which a scenario leaves the CPU to others once it has begun.
	longWait = time.Second
	// longRun is the time after which any other scenario is taken to be waiting, as one does in which the agent hangs.
	// A new process may still be loading code after its first request, and one that has played a scenario is not.
	longRun, longWarmRun = 3 * time.Second, 300 * time.Millisecond
	// How many scenarios run at once for each CPU: those that are known to wait, and others. Only one of the others computes;
	// the rest have passed longRun. The limits bound memory, since each is a process.
	waitersPerJob, othersPerJob = 3, 6
)

// schedule calls play for each case, until it returns false. Without [Params.Jobs], the cases that mostly wait run
// beside the others. Each call of play is given the CPUs to share, or nil if Jobs alone is the limit.
func (s *Suite) schedule(play func(n int, cpus cpus) bool) {
	jobs := s.agent.jobs()
	var long, short []int
	waits := make([]time.Duration, len(s.cases))
	for n, c := range s.cases {
		// With one job, reordering saves no time.
		if s.params.Jobs != 1 {
			waits[n] = expectedWait(c.Scenario)
		}
		if waits[n] >= longWait {
			long = append(long, n)
		} else {
			short = append(short, n)
		}
	}
	for _, queue := range [][]int{long, short} {
		slices.SortStableFunc(queue, func(a, b int) int { return cmp.Compare(waits[b], waits[a]) })
	}

	var mu sync.Mutex
	var lanes sync.WaitGroup
	var shared cpus
	lane := func(queues ...*[]int) {
		lanes.Go(func() {
			for _, queue := range queues {
				for {
					mu.Lock()
					next := (*queue)[:min(1, len(*queue))]
					*queue = (*queue)[len(next):]
					mu.Unlock()
					if len(next) == 0 || !play(next[0], shared) {
						break
					}
				}
			}
		})
	}
	waiters := jobs
	if s.params.Jobs == 0 && s.params.Main == nil {
		shared, waiters = make(cpus, jobs), jobs*waitersPerJob
		for range min(jobs*othersPerJob, len(short)) {
			lane(&short)
		}
	}
	for range min(waiters, len(s.cases)) {
		lane(&long, &short)
	}
	lanes.Wait()
}

// scheduleAgain plays the cases that met the time limit. Those in which the agent waited, as in a long backoff, start one
// after another and wait together. Where it worked, it may have been short of CPU, so it gets the machine to itself.
func (s *Suite) scheduleAgain(waited, worked []int, play func(n int, cpus cpus)) {
	var waiting sync.WaitGroup
	starting, room := make(cpus, 1), make(chan struct{}, cmp.Or(s.params.Jobs, s.agent.jobs()*waitersPerJob))
	for _, n := range waited {
		room <- struct{}{}
		waiting.Go(func() {
			play(n, starting)
			<-room
		})
	}
	waiting.Wait()
	for _, n := range worked {
		play(n, nil)
	}
}

// cpus holds a token for each run that computes. Nil sets no limit.
type cpus chan struct{}

// take waits for a CPU. A run calls requested at the agent's first request, which ends its start, and done at its end.
func (c cpus) take(s *scenarios.Scenario) (requested func(warm bool), done func()) {
	if c == nil {
		return nil, func() {}
	}
	c <- struct{}{}
	done = sync.OnceFunc(func() { <-c })
	return func(warm bool) {
		switch {
		case expectedWait(s) >= longWait:
			done()
		case warm:
			time.AfterFunc(longWarmRun, done)
		default:
			time.AfterFunc(longRun, done)
		}
	}, done
}

// expectedWait estimates how long a scenario keeps an agent waiting. What never ends by itself counts as the whole time
// limit, which an agent that does not give up will take. It only orders the cases, and judges nothing.
func expectedWait(s *scenarios.Scenario) (total time.Duration) {
	const pause, mostRetries = 200 * time.Millisecond, 3
	add := func(wait time.Duration, applies bool) {
		if applies {
			total += wait
		}
	}
	walk(reflect.ValueOf(s), func(part any) {
		switch part := part.(type) {
		case scenarios.Turn:
			total += part.Delay * time.Duration(max(1, part.Repeat))
		case scenarios.StreamStyle:
			total += 10 * part.Pace
		case scenarios.ModelFault:
			retries := min(max(1, part.Times), mostRetries)
			if part.Always {
				retries = mostRetries
			}
			final := part.Status >= 200 && part.Status < 408 || slices.Contains([]string{"invalid", "auth", "permission", "not_found", "too_large", "overflow"}, part.Error)
			add(max(min(part.RetryAfter, runLimit), (1<<retries-1)*time.Second), !final)
			add(runLimit, part.Cut == "stall")
		case scenarios.Delivery:
			total += part.Delay + part.Retry
			add(runLimit, part.Hang)
			// An agent that misses a broken answer waits for another.
			add(pause, part.Status != 0 || part.Cut != "" || part.Raw != nil || part.Batch || part.Expire != "")
		case scenarios.Server:
			add(runLimit, part.Discover == "silence" || part.Stdio.Linger != "" || part.Paging == "loop")
		}
	})
	return total + time.Duration(len(s.Then))*pause
}

// walk shows visit each struct in a value.
func walk(v reflect.Value, visit func(any)) {
	switch v.Kind() {
	case reflect.Pointer:
		walk(v.Elem(), visit)
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			walk(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.CanInterface() {
			visit(v.Interface())
			for i := range v.NumField() {
				walk(v.Field(i), visit)
			}
		}
	default:
	}
}
