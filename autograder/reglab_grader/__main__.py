from reglab_grader.cli import main

main()
