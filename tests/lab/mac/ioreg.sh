# The one entry of the registry that names the machine.
case $* in
'-rd1 -c IOPlatformExpertDevice' | '-r -d 1 -c IOPlatformExpertDevice' | '-d2 -c IOPlatformExpertDevice') ;;
*) fail "the lab's stand-in takes only -rd1 -c IOPlatformExpertDevice" ;;
esac
read -r mac_uuid </lab/platform-uuid
printf '%s\n' \
	'+-o Lab  <class IOPlatformExpertDevice, id 0x100000110, registered, matched, active, busy 0 (0 ms), retain 30>' \
	'    {' \
	'      "manufacturer" = <"Apple Inc.">' \
	"      \"IOPlatformSerialNumber\" = \"${mac_uuid##*-}\"" \
	"      \"IOPlatformUUID\" = \"$mac_uuid\"" \
	'    }' \
	'    '
