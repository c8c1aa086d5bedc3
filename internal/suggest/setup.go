package suggest

import "strings"

// SetUp says how a World comes to have one of the types that a Scheduler
// registers. For any other name it returns "".
func SetUp(typeName string) string {
	switch kind, _, _ := strings.Cut(typeName, "["); kind {
	case "muster.State", "muster.OwnedBy":
		return "call system.NewStates for that type first"
	case "muster.Timeline", "muster.Frames":
		return "first make a Scheduler with system.WithSeed"
	}
	return ""
}
