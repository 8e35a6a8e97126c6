from fitline.project.commands.main import main

raise SystemExit(main())
