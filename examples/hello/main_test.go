package main

func Example() {
	main()
	// Output: Arrow leaves at {120 15}
}
