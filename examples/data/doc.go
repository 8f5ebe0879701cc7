// Data writes the sample files of this folder. They are made up, from a fixed seed. Run it here with: go run .
package main
