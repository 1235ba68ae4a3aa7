"""The only writer of marks: verdicts, hand marks and policy, and the standing that follows from them."""
