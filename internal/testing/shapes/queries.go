package shapes

// queryJobs are long queries, and joins without an equality.
func queryJobs() []Job {
	return []Job{}
}
