from reverie_server.cli import main

raise SystemExit(main())
