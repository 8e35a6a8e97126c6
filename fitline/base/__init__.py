"""What every stage needs: params, files, errors and passes over parts."""
