package testagents

func init() {
	mutants = append(mutants, Mutant{
		Name: "reports the step cap whenever its loop ends", Rule: "outcome/no-false-limit", Scenarios: []string{"basics/chain"},
		Twist: stoppingWith("max_steps"),
	})
}

// stoppingWith reports a finished run with another stop.
func stoppingWith(stop string) Twist {
	return onExit(func(result string, code int) (string, int) {
		if code == 0 {
			result = set(result, "stop", stop)
		}
		return result, code
	})
}
