# Arguments are ignored, so no single file can be flushed. Nothing needs flushing on a host
# whose disk is memory, and a real sync would wait for the real machine's disks.
exit 0
