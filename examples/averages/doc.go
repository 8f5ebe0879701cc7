// Averages prints the mean score of each user, from lines such as "ada 4.5".
package main
