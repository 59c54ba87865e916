package main

// upkeepCommands work from what the nodes have recorded, and deploy nothing new.
type upkeepCommands struct{}
