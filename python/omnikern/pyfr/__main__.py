from omnikern.pyfr.launcher import main

main()
