# Aims from a list: just the nodes that have a line in "aims". What the command has said of
# every node comes first.

END {
	choose()
	split("", chosen)
	while ((getline line < (work "/aims")) > 0) {
		read_record("aim", line, listed_aim)
		begin_aim()
		for (field in listed_aim)
			if (!(field in aim))
				aim[field] = listed_aim[field]
		chosen[vertex = member_of[aim["node"]]] = 1
		give_aim(vertex)
	}
	getline release < (work "/scope")
	write_run("switch", common["asked_reboot"] "")
}
