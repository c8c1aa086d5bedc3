package tiled

import (
	"cmp"
	"reflect"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/kit/tiled/internal/tmx"
)

// An answer is that of a yes-or-no property, which may be absent. So cmp.Or gives the
// first of several that is present.
type answer uint8

const (
	absent answer = iota
	no
	yes
)

// A solidity is what the properties of something say about collision.
type solidity struct{ solid, oneWay answer }

func solidityOf(list tmx.Properties) (solidity, error) {
	solid, solidErr := answerOf(list.Find(solidProperty))
	oneWay, oneWayErr := answerOf(list.Find(oneWayProperty))
	return solidity{solid, oneWay}, cmp.Or(solidErr, oneWayErr)
}

func answerOf(p *tmx.Property) (answer, error) {
	if p == nil {
		return absent, nil
	}
	var value bool
	if err := literal.Parse(p.Text, reflect.ValueOf(&value).Elem()); err != nil {
		return absent, p.Errorf("the property %s: %v", literal.Show(p.Name), err)
	} else if value {
		return yes, nil
	}
	return no, nil
}

// over takes from base the answers that s lacks.
func (s solidity) over(base solidity) solidity {
	return solidity{cmp.Or(s.solid, base.solid), cmp.Or(s.oneWay, base.oneWay)}
}

// isSolid decides for something that has collision shapes, or has none.
func (s solidity) isSolid(hasShapes bool) bool {
	return s.solid == yes || s.solid == absent && (hasShapes || s.oneWay == yes)
}
