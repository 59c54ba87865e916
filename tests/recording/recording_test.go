package recording

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// TestRecord deploys the README's fleet. The hosts take their time, as real ones do, so
// that a reader can follow.
func TestRecord(t *testing.T) {
	file := os.Getenv("WAGGLE_RECORDING")
	if file == "" {
		t.Skip("make recording runs this")
	}
	f := fixture.New(t)
	router := f.Add(lab.Spec{Name: "router", BootDelay: 3 * time.Second}, "")
	behind := func(name, deployment string) *lab.Host {
		return f.Add(lab.Spec{Name: name, Behind: router}, `jumpHost = "router";`+deployment)
	}
	hosts := []*lab.Host{router, behind("db", ""), behind("web-1", `dependsOn = [ "db" ];`), behind("web-2", `dependsOn = [ "db" ];`)}
	for _, h := range hosts {
		h.OnActivate(lab.Activation{Script: "sleep 2"})
	}
	f.SetSystem(lab.System{Kernel: "6.12"}, "router")
	f.SetSystem(lab.System{Packages: []string{"nginx-1.28"}}, "web-1", "web-2")

	// As after waggle plan, so that the picture is not filled by the log of Nix.
	f.Deployer.Waggle("build").Expect(0)

	const command = "waggle apply --reboot-if-needed"
	p := f.Deployer.Start(lab.Cmd{Args: append([]string{f.WagglePath()}, strings.Fields(command)[1:]...), Terminal: true})
	var frames []frame
	started := time.Now()
	draw := func(output string) {
		frames = append(frames, frame{time.Since(started), screenAfter("$ " + command + "\n" + output)})
	}
	for ; !p.Ended() && time.Since(started) < f.Patience; time.Sleep(100 * time.Millisecond) {
		draw(p.Output())
	}
	draw(p.Wait().Expect(0).Stdout)
	f.AssertDeployed(hosts...)
	if err := os.WriteFile(file, []byte(animate(command, frames)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTheLiveViewIsShownUntilTheLogReplacesIt(t *testing.T) {
	const first, second = "a\t<b>\r\n\x1b[1mLayer 1\x1b[0m\r\n", "\r\x1b[1A\x1b[Jdone\r\n"
	svg := animate("<title>", []frame{{0, screenAfter(first)}, {2 * time.Second, screenAfter(first + second)}})

	type change struct {
		Values   string `xml:"values,attr"`
		KeyTimes string `xml:"keyTimes,attr"`
	}
	type text struct {
		Y      int    `xml:"y,attr"`
		Weight string `xml:"font-weight,attr"`
		Text   string `xml:",chardata"`
		Change change `xml:"animate"`
	}
	var picture struct {
		Texts []text `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	want := []text{
		{28, "", "a       <b>", change{"hidden;visible;visible", "0;0.0000;1.0000"}},
		{46, "bold", "Layer 1", change{"hidden;visible;hidden", "0;0.0000;0.2500"}},
		{46, "", "done", change{"hidden;visible;visible", "0;0.2500;1.0000"}},
	}
	if diff := cmp.Diff(want, picture.Texts); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
