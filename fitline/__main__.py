from fitline.commands.main import main

raise SystemExit(main())
