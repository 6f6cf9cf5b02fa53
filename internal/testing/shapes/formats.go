package shapes

// formatJobs try every reader and writer. A job counts for those that its script names, as in read_csv( and format => 'csv'.
func formatJobs() []Job {
	return []Job{}
}
