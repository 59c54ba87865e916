// Package manpage writes a command line's definitions as a page for man, so that
// the page says what --help says.
package manpage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type page struct {
	strings.Builder
	// describedBy names the first command that has each flag. Most of a deploy's flags
	// belong to six commands, and are described once.
	describedBy map[flagText]string
}

type flagText struct{ usage, help string }

// Render gives the page in roff. It holds no date, so one version gives the same bytes on any day.
func Render(app *kong.Application, version string) string {
	p := page{describedBy: map[flagText]string{}}
	fmt.Fprintf(&p, ".TH %s 1 \"\" \"%s\"\n.nh\n.ad l\n", strings.ToUpper(app.Name), escape(app.Name+" "+version))
	summary, _, _ := strings.Cut(app.Help, "\n")
	p.macro("SH", "NAME")
	p.text(app.Name + " - " + strings.TrimSuffix(summary, "."))
	p.macro("SH", "SYNOPSIS")
	p.macro("B", app.Name+app.Summary())
	p.macro("SH", "DESCRIPTION")
	p.paragraphs(app.Help)
	p.macro("SH", "FLAGS OF EVERY COMMAND")
	p.flags(app.Node)
	p.macro("SH", "COMMANDS")
	for _, command := range app.Leaves(true) {
		p.macro("SS", app.Name+" "+command.Summary())
		p.paragraphs(command.Help + "\n\n" + command.Detail)
		for _, argument := range command.Positional {
			p.item(argument.Summary(), argument.Help)
		}
		p.flags(command)
	}
	return p.String()
}

func (p *page) flags(command *kong.Node) {
	var earlier []string
	shared := map[string][]string{}
	for _, flag := range command.Flags {
		text := flagText{flag.String(), flag.Help}
		switch other, described := p.describedBy[text]; {
		case flag.Hidden:
		case described:
			if !slices.Contains(earlier, other) {
				earlier = append(earlier, other)
			}
			shared[other] = append(shared[other], "--"+flag.Name)
		default:
			p.describedBy[text] = command.Name
			p.item(text.usage, text.help)
		}
	}
	for _, other := range earlier {
		p.paragraphs(fmt.Sprintf("As for %s: %s.", other, strings.Join(shared[other], ", ")))
	}
}

// paragraphs keeps the lines of an indented paragraph as they are, as kong's help does.
func (p *page) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(strings.Trim(text, "\n"), "\n\n") {
		p.WriteString(".PP\n")
		if strings.HasPrefix(paragraph, " ") {
			p.WriteString(".nf\n")
			p.text(paragraph)
			p.WriteString(".fi\n")
		} else {
			p.text(paragraph)
		}
	}
}

func (p *page) item(term, meaning string) {
	p.WriteString(".TP\n")
	p.macro("B", term)
	p.text(meaning)
}

func (p *page) macro(name, argument string) { fmt.Fprintf(p, ".%s \"%s\"\n", name, escape(argument)) }

func (p *page) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		p.WriteString(escape(line) + "\n")
	}
}

// escape also keeps dashes and quotes from being typeset, so that an example can be pasted.
var escape = strings.NewReplacer(`\`, `\e`, `-`, `\-`, `'`, `\(aq`, `"`, `\(dq`, "`", `\(ga`, `~`, `\(ti`, `^`, `\(ha`).Replace
