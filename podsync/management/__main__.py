from podsync.management import main

main()
