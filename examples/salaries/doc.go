// Salaries finds the people with the two highest salaries of each department, and shows the plan that does it.
package main
