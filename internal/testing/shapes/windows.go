package shapes

// windowJobs try windows, and aggregates that need all their rows.
func windowJobs() []Job {
	return []Job{}
}
