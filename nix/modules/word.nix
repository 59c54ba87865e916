# The type of a command's word. A path stays where it is, rather than being
# copied to the store, so that it can be found again beside the hive.
{ types, ... }: types.coercedTo types.path toString types.str
