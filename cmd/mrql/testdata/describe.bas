' Describes the workbook in.xlsx of a folder in out.txt, with any column that is too narrow or far too wide, and saves it as again.xlsx.
Sub Describe
	folder = ConvertToURL(Environ("MRQL_FOLDER"))
	Dim hidden(0) As New com.sun.star.beans.PropertyValue
	hidden(0).Name = "Hidden"
	hidden(0).Value = True
	book = StarDesktop.loadComponentFromURL(folder & "/in.xlsx", "_blank", 0, hidden())
	out = createUnoService("com.sun.star.io.TextOutputStream")
	out.setOutputStream(createUnoService("com.sun.star.ucb.SimpleFileAccess").openFileWrite(folder & "/out.txt"))
	Dim filter(0) As New com.sun.star.beans.PropertyValue
	filter(0).Name = "FilterName"
	filter(0).Value = "Calc MS Excel 2007 XML"
	book.storeToURL(folder & "/again.xlsx", filter())
	For Each sheet In book.Sheets
		view = book.CurrentController
		view.setActiveSheet(sheet)
		out.writeString("# " & sheet.Name & IIf(view.hasFrozenPanes(), ", frozen below row " & view.SplitRow, "") & Chr(10))
		cursor = sheet.createCursor()
		cursor.gotoEndOfUsedArea(False)
		For row = 0 To cursor.RangeAddress.EndRow
			For column = 0 To cursor.RangeAddress.EndColumn
				cell = sheet.getCellByPosition(column, row)
				' Empty, a value, a text or a formula.
				out.writeString(IIf(column > 0, "|", "") & Array("", "", "'", "formula ")(cell.Type) & cell.String)
			Next
			out.writeString(Chr(10))
		Next
		For column = 0 To cursor.RangeAddress.EndColumn
			cells = sheet.Columns.getByIndex(column)
			given = cells.Width
			cells.OptimalWidth = True
			If view.hasFrozenPanes() And (given < cells.Width Or given > 2 * cells.Width + 1000) Then
				out.writeString("column " & cells.Name & " is " & given & " wide, and needs " & cells.Width & Chr(10))
			End If
		Next
	Next
	out.closeOutput()
	book.close(True)
	StarDesktop.terminate()
End Sub
