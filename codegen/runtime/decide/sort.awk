# Sorting, which POSIX awk lacks.

# sort_texts(list, size): puts list[1..size] in the order of their bytes, by merging runs of twice the width each time.
function sort_texts(list, size,    width, start, middle, end, left, right, at, merged) {
	for (width = 1; width < size; width *= 2) {
		for (start = 1; start <= size; start = end) {
			left = start
			right = middle = start + width > size ? size + 1 : start + width
			end = middle + width > size ? size + 1 : middle + width
			for (at = start; at < end; at++)
				merged[at] = right == end || (left < middle && list[left] "" <= list[right] "") ? list[left++] : list[right++]
		}
		for (at = 1; at <= size; at++)
			list[at] = merged[at]
	}
}
