package main

func Example() {
	main()
	// Output:
	// Egg breaks
	// 1 left
	// Ball breaks
	// 0 left
}
