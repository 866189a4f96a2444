from duipai.cli.main import main

main()
