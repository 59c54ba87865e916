# Reads a job's lines "SIZE SENT SAVED", and prints their sums as a member of its result.

NF == 3 {
	size += $1
	sent += $2
	saved += $3
}

END { printf ",\"copy\":{\"size\":%.0f,\"sent\":%.0f,\"savedByDeltas\":%.0f}", size, sent, saved }
