module github.com/muster/muster/examples/chipmunk

go 1.26.0

require (
	github.com/go-gl/mathgl v1.2.0
	github.com/jakecoffman/cp/v2 v2.4.0
	github.com/muster/muster v0.0.0
)

require (
	github.com/google/uuid v1.6.0 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/muster/muster => ../..
