// Hotkeys finds the keys that would make a join or a grouping skewed. The key of a line is its first word.
package main
